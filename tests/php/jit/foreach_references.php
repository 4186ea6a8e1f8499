<?php
// A step by reference separates the array, and follows the variable wherever it goes.
class Pair { public int $x = 1; public $y = 'y'; }
function run($round) {
    $items = $round % 2 ? [1, 2, 3, 4] : ['a' => 1, 'b' => 2, 7 => 3, "k$round" => 4];
    $before = $items;
    $copies = [];
    foreach ($items as $key => &$value) {
        $first = reset($before);
        $value = (int) $value * 2 + (is_array($items) ? $items[1] ?? 0 : 0) + $first;
        if ($round > 2) $copies[] = $items;
        if ($round === 5 && $key === 1) $items[] = 50;
        if ($round === 6 && $key === 'a') unset($items['b']);
        if ($round === 7 && $key === 2) $items = [9, 8];
        if ($round === 8 && $key === 7) $items = new Pair;
    }
    unset($value);
    echo json_encode([$items, $before, end($copies), $key]), "\n";
}
for ($round = 0; $round < 10; $round++) run($round);

$grid = array_fill(0, 3, [1, 2, 3]);
for ($round = 0; $round < 4; $round++) {
    foreach ($grid as &$row) {
        foreach ($row as &$cell) $cell += $grid[0][0];
    }
}
echo json_encode($grid), "\n";
