<?php
require __DIR__ . '/report.inc';

$value = fn() => pick(0, 42, -42, PHP_INT_MIN, 1.005, -0.5, 2.5, 1e21, 1.5e-7, 123456.789, -0.0, INF, NAN, 'abc', null);
$directive = fn() => '%' . pick('', '', '1$', '3$') . text(2, '-', '+', '0', ' ', "'*") . pick('', '8', '12') . pick('', '', '.0', '.3', '.17')
    . pick(...str_split('dusfFeEgGxXbocz'));
sample('sprintf', fn() => [$directive() . '|' . $directive(), $value(), $value()]);
each_call('sprintf', ['%*d|%.*f', 4, 1, 2, 1.0], ['%.*g', -1, 0.1], ['%'], ['%', 1], ['%.60f', 1], ['%0$s', 1], ['%*d', -1, 1]);
each_call('vsprintf', ['%s %s', ['k' => 1]], ['%2$s %s', [1, 2]]);

$code = fn() => pick(...str_split('aAZhHcCsSnvlLNVqJPfgGdeExX@')) . pick('', '', '*', '0', '2', '3');
sample('pack', fn() => [$code() . $code(), pick('1f', 258, -2), pick('abc ', 1.5)]);
sample('unpack', fn() => [$code() . pick('', 'a') . '/' . $code() . 'b', text(12, "\1", "\xff", 'a', ' ', "\0")]);
sample('sscanf', fn() => [
    text(5, '12', '-', '0x1f', '.5', 'e3', ' ', 'ab', '017'),
    text(3, '%d', '%i', '%x', '%f', '%s', '%c', '%2d', '%[a-c]', '%[^ ]', '%n', '%*d', ' ', '-', '%u'),
]);
