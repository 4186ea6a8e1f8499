<?php
// What is inferred about the range of a bit operation must hold for every input, or a needed check is dropped.
$inputs = [0, 1, 2, 3, 5, 127, 128, 255, 256, -1, -2, -128, -256, 1 << 31, 1 << 62, PHP_INT_MAX, PHP_INT_MIN];
$expressions = [
    '~($x & 255)', '~$x & 255', '($x & 255) | -256', '($x & 15) | ($x & 48)', '($x & 15) ^ 16', '($x & 255) ^ -1', '$x & -8',
    '($x | 1) & ($x >> 63)', '($x & 255) << 56', '($x & 3) << 62', '1 << ($x & 63)', '-1 << ($x & 63)', '$x >> 56',
    '-256 >> ($x & 7)', '($x >> 60) ^ ($x & 7)', '($x >> 60) | 3', '($x >> 60) & ($x >> 61)', '$x % 8', '($x & 255) % -7',
];
foreach ($expressions as $expression) {
    $use = eval("return function (int \$x) {
        \$v = $expression;
        return [\$v, \$v < 0, \$v <= 255, \$v >= -256, \$v == 16, \$v % 4, intdiv(\$v, 4), \$v + PHP_INT_MAX, \$v * 2];
    };");
    $results = array_map($use, [...$inputs, ...$inputs]);
    echo "$expression: ", implode(' ', array_column(array_slice($results, count($inputs)), 0)), ' ', md5(serialize($results)), "\n";
}
