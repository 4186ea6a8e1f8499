<?php
// A list keeps its next key, its pointer and its loops' places however many elements are unset at its end.
foreach ([31, 32, 33, 99, 100] as $count) {
    $list = range(0, 99);
    unset($list[0]);
    next($list);
    for ($i = 0; $i < $count && $list; $i++) { unset($list[array_key_last($list)]); }
    echo json_encode([count($list), key($list), array_key_last($list)]), ' ';
    $list[] = 'next';
    echo array_key_last($list), "\n";
}

$list = range(0, 99);
foreach ($list as $key => &$value) {
    unset($list[99 - $key]);
    if ($key === 49) { $list[] = 'late'; }
    if ($key > 46) { echo "$key=$value "; }
}
unset($value);
echo count($list), "\n";
