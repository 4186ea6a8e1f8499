<?php
require __DIR__ . '/../strings/report.inc';

$word = fn(int $most = 6) => text($most, 'a', 'B', 'é', 'É', 'ß', 'Σ', 'ǆ', '日', '😀', ' ', "'", "\u{3000}");
$broken = fn() => $word(3) . pick('', '', "\xff", "\xe2\x82") . $word(2);
$offset = fn() => mt_rand(-5, 5);

sample('mb_strlen mb_strwidth mb_strtoupper mb_strtolower mb_ucfirst mb_trim mb_scrub mb_check_encoding mb_ord', fn() => [$broken()]);
sample('mb_convert_case mb_str_split', fn() => [$word(), mt_rand(0, 7)]);
sample('mb_substr', fn() => [$broken(), $offset(), pick(null, $offset())]);
sample('mb_strcut', fn() => [$word(), $offset(), pick(null, $offset())]);
sample('mb_strimwidth', fn() => [$word(), mt_rand(-1, 1), mt_rand(0, 8), pick('', '..')]);
sample('mb_str_pad', fn() => [$word(3), mt_rand(0, 9), $word(2), mt_rand(0, 2)]);
sample('mb_strpos mb_stripos mb_strrpos mb_strripos', fn() => [$word(), $word(1), $offset()]);
sample('mb_strstr mb_stristr mb_strrchr', fn() => [$word(), $word(1), pick(true, false)]);
sample('mb_convert_encoding', fn() => [$broken(), pick('UTF-16', 'UTF-16LE', 'UTF-32', 'UCS-2', 'UTF-7', 'UTF7-IMAP', 'ISO-8859-1', 'ASCII')]);
sample('mb_encode_numericentity', fn() => [$word(), [0x80, 0xFFFF, 0, 0xFFFF], 'UTF-8', pick(true, false)]);
each_call('mb_convert_encoding', ['日本語', 'SJIS'], ['日本語', 'ISO-2022-JP'], ["\xc6\xfc\xcb", 'UTF-8', 'EUC-JP'], ["\xff\xfea\0", 'UTF-8', 'UTF-16']);
each_call('mb_detect_encoding', 'abc', 'é', ["\xe9", 'UTF-8, ISO-8859-1', true]);
each_call('iconv', ['UTF-8', 'ISO-8859-1', 'é'], ['UTF-8', 'ASCII', 'é'], ['UTF-8', 'UTF-16BE', "a\xe2"], ['UTF-8', 'none', '']);
sample('iconv_substr', fn() => [$word(), $offset(), pick(null, $offset())]);
