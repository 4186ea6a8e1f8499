<?php

// Dijkstra's algorithm with a binary heap of small arrays.

final class MinHeap
{
    private array $entries = [];

    public function isEmpty(): bool
    {
        return $this->entries === [];
    }

    public function push(int $priority, int $node): void
    {
        $index = count($this->entries);
        while ($index > 0 && $this->entries[$parent = ($index - 1) >> 1][0] > $priority) {
            $this->entries[$index] = $this->entries[$parent];
            $index = $parent;
        }
        $this->entries[$index] = [$priority, $node];
    }

    public function pop(): array
    {
        $top = $this->entries[0];
        $last = array_pop($this->entries);
        $size = count($this->entries);
        if ($size > 0) {
            $index = 0;
            while (($child = 2 * $index + 1) < $size) {
                if ($child + 1 < $size && $this->entries[$child + 1][0] < $this->entries[$child][0]) {
                    $child++;
                }
                if ($this->entries[$child][0] >= $last[0]) {
                    break;
                }
                $this->entries[$index] = $this->entries[$child];
                $index = $child;
            }
            $this->entries[$index] = $last;
        }
        return $top;
    }
}

function distancesFrom(array $roads, int $start): array
{
    $distances = [$start => 0];
    $heap = new MinHeap();
    $heap->push(0, $start);
    while (!$heap->isEmpty()) {
        [$distance, $town] = $heap->pop();
        if ($distance > $distances[$town]) {
            continue;
        }
        foreach ($roads[$town] as $neighbour => $length) {
            if ($distance + $length < ($distances[$neighbour] ?? PHP_INT_MAX)) {
                $distances[$neighbour] = $distance + $length;
                $heap->push($distance + $length, $neighbour);
            }
        }
    }
    return $distances;
}

$scale = (float) ($argv[1] ?? 1);
$roads = [];
$seed = 7;
for ($town = 0; $town < 3000; $town++) {
    for ($road = 0; $road < 6; $road++) {
        $seed = $seed * 48271 % 2147483647;
        $roads[$town][$seed % 3000] = 1 + ($seed >> 12) % 100;
    }
}
$total = 0;
for ($start = 0; $start < 110 * $scale; $start++) {
    $total += array_sum(distancesFrom($roads, $start % 3000));
}
echo "total distance $total\n";
