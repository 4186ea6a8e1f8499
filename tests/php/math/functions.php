<?php
require __DIR__ . '/../strings/report.inc';

// The last digits of these are the C library's own.
ini_set('serialize_precision', '13');
each_call('acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh', 0.0, -0.0, 0.5, 1, -2.5, INF, NAN);
each_call('exp expm1 log10 log1p sqrt deg2rad rad2deg', 0, 1e-12, 2, -1, '100', 'x');
each_call('ceil floor is_finite is_infinite is_nan', 2.5, -0.5, 7, '3.2', -INF, NAN);
each_call('atan2 fdiv fmod fpow hypot pow', [3, 4], [-7.5, 2], [0, -0.0], [2, 0.5], [2, 64], [-8, 1 / 3]);
each_call('decbin dechex decoct', 0, 255, -1, PHP_INT_MIN);
each_call('bindec octdec', '101', '0b11', '0o17', '1z8', '', str_repeat('1', 65));
each_call('pi', []);
