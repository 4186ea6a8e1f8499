<?php
require __DIR__ . '/../strings/report.inc';

$number = fn() => pick('', '-') . text(3, '0', '5', '99', '12345678901234567890') . pick('', '.' . text(3, '0', '5', '25'));
sample('bcadd bcsub bcmul bcdiv bcmod bcdivmod bccomp', fn() => [$number(), $number(), mt_rand(0, 5)]);
sample('bcpow', fn() => [$number(), (string) mt_rand(-3, 4), mt_rand(0, 5)]);
sample('bcpowmod', fn() => [$number(), (string) mt_rand(-1, 40), (string) mt_rand(-9, 99)]);
sample('bcsqrt', fn() => [$number(), mt_rand(0, 9)]);
sample('bcround', fn() => [$number(), mt_rand(-4, 3), pick(...RoundingMode::cases())]);
each_call('bcfloor bcceil', '-1.5', '0.1', '1e3');
