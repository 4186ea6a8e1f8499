<?php
require __DIR__ . '/../strings/report.inc';

$fruit = ['Apple' => 3, 'pear' => 0, 5 => '3', 'APPLE' => 7, 6 => 'x'];
$other = ['apple' => 3, 5 => 3, 'pear' => '0', 9 => 7];
$large = fn($value) => is_int($value) && $value > 3;
$byText = fn($left, $right) => strcasecmp((string) $left, (string) $right);

each_call('array_all array_any array_find array_find_key', [$fruit, $large], [[], $large], [[8, 9], $large]);
each_call('array_first array_last array_key_first array_key_last array_is_list array_keys array_flip', [$fruit], [[]], [[1, 2.5]]);
each_call('array_count_values array_product sizeof current pos array_change_key_case', [$fruit], [[]], [[2, '2', 1.5]]);
each_call('array_change_key_case', [$fruit, CASE_UPPER]);
each_call('array_chunk', [$fruit, 2], [$fruit, 3, true], [$fruit, 0]);
each_call('array_combine array_fill_keys', [['a', 1.5, true], [1, 2, 3]], [[1], []]);
each_call('array_diff array_diff_assoc array_diff_key array_intersect array_intersect_assoc array_intersect_key', [$fruit, $other], [$fruit], [$fruit, 1]);
each_call('array_diff_uassoc array_diff_ukey array_udiff array_udiff_assoc', [$fruit, $other, $byText]);
each_call('array_intersect_uassoc array_intersect_ukey array_uintersect array_uintersect_assoc', [$fruit, $other, $byText]);
each_call('array_udiff_uassoc array_uintersect_uassoc', [$fruit, $other, $byText, $byText]);
each_call('array_merge array_replace array_replace_recursive', [$fruit, $other], [['a' => [1, 2]], ['a' => [1 => 'b']], [4]]);
each_call('array_search in_array', ['3', $fruit], ['3', $fruit, true], [null, $fruit], ['y', $fruit]);
each_call('array_keys', [$fruit, 3], [$fruit, 3, true]);
each_call('array_reduce', [[1, 2, 3], fn($sum, $value) => "$sum+$value"], [[], 'max', 'none']);
each_call('key_exists', ['pear', $fruit], ['5', $fruit], [null, ['' => 1]]);
each_call('join', [', ', $fruit], [$fruit]);

$list = ['x10', 'X9', 'x2', 'x1'];
echo shown([end($list), prev($list), reset($list), prev($list), array_pop($list), $list]), "\n";
foreach (['natsort', 'natcasesort'] as $sort) {
    echo shown([$sort($list), $list]), "\n";
}
echo shown([uksort($fruit, $byText), $fruit, usort($list, fn($left, $right) => strcmp($right, $left)), $list]), "\n";
echo shown([array_walk($other, function (&$value, $key, $glue) { $value = "$key$glue$value"; }, '='), $other]), "\n";
