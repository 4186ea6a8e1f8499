<?php
require __DIR__ . '/report.inc';

$word = fn(int $most = 8) => text($most, 'a', 'b', 'A', 'ab', ' ', "\0");
$offset = fn() => pick(mt_rand(-9, 9), mt_rand(-3, 3), 0, PHP_INT_MAX, PHP_INT_MIN);

sample('strpos stripos strrpos strripos', fn() => [$word(), $word(2), $offset()]);
sample('strpos substr_count', fn() => [text(90, 'a', 'a', 'a', 'b'), 'a' . text(6, 'a', 'b')]);
sample('strstr stristr strrchr', fn() => [$word(), $word(2), pick(true, false)]);
sample('str_contains str_starts_with str_ends_with strpbrk strcmp strcasecmp', fn() => [$word(), $word(3)]);
sample('strncmp strncasecmp explode', fn() => [$word(2), $word(), $offset()]);
sample('strspn strcspn substr_count substr_compare', fn() => [$word(), $word(3), $offset(), pick(null, $offset())]);
sample('substr', fn() => [$word(), $offset(), pick(null, $offset())]);
sample('substr_replace', fn() => [pick($word(), [$word(), $word()]), pick('x', ['y']), pick($offset(), [1]), pick(null, 1, -1, [2])]);
sample('str_replace str_ireplace', fn() => [pick($word(2), [$word(1), $word(2)]), pick($word(2), ['x']), pick($word(), ['k' => $word(), 5])]);
sample('strtr', fn() => pick([$word(), $word(3), $word(3)], [$word() . '1', [$word(2) => 'x', $word(1) => 'yz', 1 => 2]]));
sample('trim ltrim rtrim ucwords addcslashes', fn() => [$word(), text(4, 'a', 'c', '..', ' ', "\0")]);
sample('levenshtein similar_text', fn() => [$word(), $word()]);
sample('strnatcmp strnatcasecmp', fn() => [text(5, '0', '1', '10', 'a', 'B', ' '), text(5, '0', '1', '10', 'A', 'b', ' ')]);
$version = fn() => text(3, '1', '2', '.1', '.10', '-dev', 'a', 'RC', 'pl', '-beta', '+x') . pick('0', '.1', '');
sample('version_compare', fn() => [$version(), $version()]);
