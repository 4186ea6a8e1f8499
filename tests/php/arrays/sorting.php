<?php
$samples = [
    [3, -1, PHP_INT_MAX, PHP_INT_MIN, 3, 0],
    [0.0, 2, -0.0, 1.5, -INF, 2.0, 9007199254740993, 9007199254740992.0],
    [0.0, 2, -0.0, 1.5, -INF, 2.0],
    ['prefix-b', 'prefix-a-long-tail-2', 'prefix-', 'prefix-a-long-tail-1', "prefix-\0", 'prefix-b'],
    ['10', '9', '1e1', 'a', 'B'],
    [true, 'a', 0, null, [1], 1.5, '1'],
    ['x' => 'img12', 7 => 'IMG10', 'y' => 'img2', 3 => 'img1'],
];
foreach ($samples as $index => $sample) {
    foreach (['sort', 'rsort', 'asort', 'arsort', 'krsort'] as $function) {
        foreach ($index == 5 ? [SORT_REGULAR] : [SORT_REGULAR, SORT_NUMERIC, SORT_STRING, SORT_NATURAL | SORT_FLAG_CASE] as $flags) {
            $sorted = $sample;
            $function($sorted, $flags);
            echo substr(md5(serialize($sorted)), 0, 6), ' ';
        }
    }
    echo "\n";
}
$ranks = [3, 1, 3, 2];
$names = ['d' => 'x', 'y', 'z', 'w'];
array_multisort($ranks, SORT_DESC, $names, SORT_DESC);
echo json_encode([$ranks, $names]), "\n";

// Long enough to be sorted by precomputed keys.
foreach ($samples as $index => $sample) {
    foreach (['sort', 'arsort', 'ksort'] as $function) {
        foreach ($index == 5 ? [SORT_REGULAR] : [SORT_REGULAR, SORT_NUMERIC, SORT_STRING] as $flags) {
            $sorted = [...$sample, ...array_reverse($sample), ...array_values($sample), ...array_values($sample)];
            $function($sorted, $flags);
            echo substr(md5(serialize($sorted)), 0, 6), ' ';
        }
    }
    echo "\n";
}
$tuples = [[2, 1], [1, 'b'], [1, 'a'], [1, 1.5], [2, -1], [1, 1]];
sort($tuples);
echo json_encode([$tuples, array_sum([1, 0.5, 2]), array_sum([0.5, '1']), max([1.5, 2.5, 0.5])]), "\n";
