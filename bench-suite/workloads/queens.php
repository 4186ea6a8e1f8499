<?php

// Backtracking: recursion inside a loop, with flags in array properties.

class QueensSolver
{
    private $columns;
    private $rising;
    private $falling;

    public function __construct(private $size)
    {
        $this->columns = array_fill(0, $size, false);
        $this->rising = array_fill(0, 2 * $size, false);
        $this->falling = array_fill(0, 2 * $size, false);
    }

    public function countSolutions($row = 0)
    {
        if ($row === $this->size) {
            return 1;
        }
        $solutions = 0;
        for ($column = 0; $column < $this->size; $column++) {
            $up = $row + $column;
            $down = $row - $column + $this->size;
            if ($this->columns[$column] || $this->rising[$up] || $this->falling[$down]) {
                continue;
            }
            $this->columns[$column] = $this->rising[$up] = $this->falling[$down] = true;
            $solutions += $this->countSolutions($row + 1);
            $this->columns[$column] = $this->rising[$up] = $this->falling[$down] = false;
        }
        return $solutions;
    }
}

$scale = (float) ($argv[1] ?? 1);
$total = 0;
for ($round = 0; $round < 550 * $scale; $round++) {
    $total += (new QueensSolver(8 + $round % 2))->countSolutions();
}
echo "$total solutions\n";
