<?php
require __DIR__ . '/../strings/report.inc';

sample('filter_var', fn() => [
    text(4, '0', '1', '234', '-', '.', ',', 'e', 'x', ' '),
    pick(FILTER_VALIDATE_INT, FILTER_VALIDATE_FLOAT, FILTER_VALIDATE_BOOL, FILTER_SANITIZE_NUMBER_FLOAT),
    pick(0, FILTER_NULL_ON_FAILURE, FILTER_FLAG_ALLOW_HEX | FILTER_FLAG_ALLOW_OCTAL, FILTER_FLAG_ALLOW_THOUSAND),
]);
sample('filter_var', fn() => [
    pick('', 'http://', 'a@', 'a.b@', '"a"@') . text(3, 'a', '.org', '.', '-', '1', '10.0.0.1', '::1', '[::1]', '/', '<', "'"),
    pick(FILTER_VALIDATE_URL, FILTER_VALIDATE_EMAIL, FILTER_VALIDATE_IP, FILTER_VALIDATE_DOMAIN, FILTER_SANITIZE_SPECIAL_CHARS),
]);
each_call(
    'filter_var',
    ['9', FILTER_VALIDATE_INT, ['options' => ['max_range' => 5, 'default' => 1]]],
    [['1', ['x']], FILTER_VALIDATE_INT, FILTER_REQUIRE_ARRAY],
    [[], FILTER_DEFAULT, FILTER_THROW_ON_FAILURE],
    ['x', FILTER_VALIDATE_INT, FILTER_THROW_ON_FAILURE],
    ['a', FILTER_CALLBACK, ['options' => 'strtoupper']],
    ['a', FILTER_VALIDATE_REGEXP],
);
each_call('filter_var_array', [['a' => '1', 'b' => 'x'], ['a' => FILTER_VALIDATE_INT, 'c' => FILTER_DEFAULT]]);
