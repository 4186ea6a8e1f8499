<?php
require __DIR__ . '/report.inc';

$words = fn() => text(12, 'a', 'long', ' ', ' ', "\n", "\r", '-', "'", '|');
sample('wordwrap', fn() => [$words(), mt_rand(-1, 6), pick("\n", '|', '-|', ''), pick(true, false)]);
sample('str_pad', fn() => [text(3, 'a'), mt_rand(-1, 12), text(3, 'x', 'y'), mt_rand(0, 3)]);
sample('chunk_split str_split str_repeat str_word_count count_chars', fn() => [$words(), pick(-1, 1, 1, 3, 3, 5)]);
sample('nl2br ucfirst strrev str_rot13 quotemeta addslashes', fn() => [$words()]);
sample('stripslashes stripcslashes', fn() => [text(8, '\\', '\\', 'x', '4', '7', '0', 'n', 'f', '9')]);
sample('str_increment str_decrement', fn() => [text(3, 'a', 'z', 'Z', 'A', '0', '1', '9')]);
sample('soundex metaphone', fn() => [text(6, ...explode(',', 'a,e,i,o,b,c,d,g,h,k,m,n,p,s,t,w,x,y,th,gh,sch, '))]);
each_call('implode', [[1, 2.5, true, null]], [', ', [[], 'a']], ['a'], [[], []]);
each_call('chr', 65, 300, -1);
each_call('ord', 'a', 'ab', '');
echo strtok('  a b,c', ' '), strtok(','), strtok(''), shown(strtok(' ')), "\n";
