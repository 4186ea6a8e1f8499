<?php
require __DIR__ . '/../strings/report.inc';

$number = fn() => pick(mt_rand(-99999, 99999) / pick(2.0, 10.0, 200.0, 1000.0, 7.0), mt_rand(-9999, 9999), 1e25, 1.5e-30, PHP_INT_MAX);
sample('round', fn() => [$number(), pick(mt_rand(-3, 4), 0, 30, -24), mt_rand(1, 8)]);
sample('number_format', fn() => [$number(), mt_rand(-3, 4), pick('.', '', null), pick(',', '', '__')]);
sample('floor ceil abs', fn() => [$number()]);
sample('intdiv fmod pow', fn() => [mt_rand(-20, 20), mt_rand(-3, 30)]);
sample('base_convert', fn() => [text(15, 'f', '1', '0', '0x', 'z', ' '), pick(2, 16, 36), pick(2, 10, 36, 37)]);
sample('hexdec bindec octdec', fn() => [text(20, 'f', '1', '1', '7')]);
each_call('dechex decoct decbin', 0, 255, -1);
each_call('round', [2.5, 0, RoundingMode::HalfEven], [1.005, 2], [1, 0, 99]);
each_call('number_format', NAN, -INF, -0.4);
each_call('log', [8, 2], [8, 1], [8, 0]);
