<?php
// A callback sees the same pairs, in the same order, at every length that changes the algorithm.
mt_srand(7);
foreach ([...range(2, 8), 15, 16, 17, 40, 1100] as $length) {
    $log = '';
    for ($round = 0; $round < ($length < 20 ? 12 : 1); $round++) {
        $values = array_map(fn () => mt_rand(0, $length), range(1, $length));
        uasort($values, function ($a, $b) use (&$log) { $log .= "$a,$b;"; return $a <=> $b; });
        $log .= json_encode($values);
    }
    echo $length, ' ', md5($log), "\n";
}

$log = '';
$compare = function ($a, $b) use (&$log) { $log .= "$a$b "; return $a <=> $b; };
$left = ['c' => 3, 'a' => 1, 'd' => 3, 'b' => 2];
$right = ['a' => 1, 'b' => 5, 'e' => 3];
foreach (['udiff', 'uintersect', 'diff_ukey', 'intersect_ukey', 'diff_uassoc', 'intersect_uassoc', 'udiff_assoc'] as $name) {
    $log = '';
    echo $name, ' ', json_encode("array_$name"($left, $right, $compare)), ' ', trim($log), "\n";
}
