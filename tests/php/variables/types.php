<?php
require __DIR__ . '/../strings/report.inc';

$values = [[0], ['1e3'], [' 1'], ['strlen'], [1.5], [null], [true], [[1]], [new ArrayObject()], [fn() => 1]];
each_call('is_bool is_callable is_countable is_double is_float is_integer is_iterable is_long', ...$values);
each_call('is_numeric is_object is_resource is_string boolval floatval doubleval strval', ...$values);
foreach (['int', 'FLOAT', 'bool', 'string', 'array', 'object', 'null', 'resource', 'other'] as $type) {
    $value = '12.5 kg';
    echo $type, ' ', outcome(function () use (&$value, $type) { return settype($value, $type); }), ' ', shown($value), "\n";
}
debug_zval_dump(1, 2.5, null, true);

memory_reset_peak_usage();
$before = memory_get_peak_usage();
$large = str_repeat('x', 2 << 20);
unset($large);
var_dump(memory_get_peak_usage() >= $before + (1536 << 10));
memory_reset_peak_usage();
var_dump(memory_get_peak_usage() < $before + (512 << 10));
