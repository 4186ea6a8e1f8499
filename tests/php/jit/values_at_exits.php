<?php
// Whichever guard fails, the interpreter goes on with the values that the trace held in registers.
function rotate(array $steps) {
    [$a, $b, $c, $previous] = [1, 2.5, 'c', -1];
    foreach ($steps as $index => $step) {
        [$a, $b, $c] = [$b, $c, $a];
        $held = $previous;
        $previous = $index;
        $total = $held + $step * 2;
    }
    return [$a, $b, $c, $held, $previous, $total];
}
foreach ([0.5, '7', PHP_INT_MAX, true, null] as $surprise) echo json_encode(rotate([...range(1, 20), $surprise])), "\n";

function pending($left, $right) { return [$left + 1, "x$left", $left * $right, $left - 1]; }
for ($i = 0; $i < 20; $i++) $last = pending($i, $i < 19 ? 2 : 0.5);
var_dump($last);

function search(array $rows) {
    $sum = 0;
    foreach ($rows as $y => $row) {
        foreach ($row as $x => $cell) {
            if ($cell === 0.5) continue 2;
            if ($cell < 0) break 2;
            $sum += $cell;
        }
    }
    return "$y $x " . var_export($sum, true);
}
echo search([...array_fill(0, 9, [1, 2, 3]), [1, 0.5, 9], [1.0, 2], [4, -1, 9], [9]]), "\n";
