<?php
foreach ([[0, 1, 2, 3, 4], ['a' => 0, 5 => 1, 'b' => 2, 9 => 3]] as $original) {
    foreach ([[1, 2], [-2, null], [2, -1], [9, 1], [0, 0], [PHP_INT_MIN, PHP_INT_MAX]] as [$offset, $length]) {
        foreach ([[], ['x', 'y', 'z']] as $replacement) {
            $array = $original;
            $removed = array_splice($array, $offset, $length, $replacement);
            $array[] = 'next';
            echo json_encode([$array, $removed, array_slice($original, $offset, $length)]), "\n";
        }
    }
}

$queue = [1, 2, 3, 4];
foreach ($queue as &$item) {
    echo $item;
    if ($item === 2) { array_shift($queue); array_unshift($queue, 'a', 'b'); array_push($queue, 5); }
}
unset($item);
echo ' ', json_encode($queue), "\n";

$tree = ['a' => 1, 'b' => ['c' => 2, 'd' => [3]]];
$copy = $tree;
array_walk_recursive($tree, function (&$leaf, $key, $factor) { $leaf = $key . $leaf * $factor; }, 10);
echo json_encode([$tree, $copy]), "\n";

echo json_encode([range('a', 'e', 2), range(5, 1, 2), range(0, 1, 0.25), range('1', '3'), array_pad([1], -3, 0)]), "\n";
echo json_encode(array_merge_recursive(['a' => 1, 'b' => [1], 5 => 0], ['a' => [2], 'b' => 2, 5 => 1])), "\n";
echo json_encode([max(1, '2', 2.0), min([3, '1', 1]), array_sum([PHP_INT_MAX, 1, '2.5']), array_unique([1, '1', 1.0, 'a'])]), "\n";
