<?php
// Both ways of a short branch may be computed. An overflow on the way that was not taken must not show.
function step($n) { return $n & 1 ? 3 * $n + 1 : $n >> 1; }
function clamp($n, $most) { if ($n < $most) $n++; else $most--; return "$n:$most"; }
for ($turn = 0; $turn < 24; $turn++) {
    $n = $turn < 16 ? $turn : PHP_INT_MAX - $turn;
    echo step($n), ' ', clamp($turn < 20 ? $n : PHP_INT_MAX, $turn % 3 ? 9 : ($turn < 21 ? PHP_INT_MAX : PHP_INT_MIN)), "\n";
}
