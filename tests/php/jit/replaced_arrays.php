<?php
// A loop by reference starts again in an array that replaces its own, even one that gets the same address.
for ($round = 0; $round < 4; $round++) {
    $items = [$round, 1, 2];
    $steps = 0;
    foreach ($items as &$item) {
        echo $item, ' ';
        if (++$steps < 3) {
            $items = null;
            $items = [10 * $steps, 'b', 'c'];
        }
    }
    unset($item);
    echo "\n";
}

// The closure goes into the variable that it has just captured by reference.
function recursive() {
    $count = function ($n) use (&$count) { return $n ? 1 + $count($n - 1) : 0; };
    return $count;
}
for ($round = 0; $round < 4; $round++) {
    echo recursive()($round), "\n";
}
