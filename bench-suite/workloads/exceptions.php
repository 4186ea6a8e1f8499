<?php

// Exceptions in a loop: thrown two calls down, wrapped, and passing through finally.

class InvalidField extends InvalidArgumentException
{
    public function __construct(public readonly string $field, string $problem)
    {
        parent::__construct("$field $problem");
    }
}

class Importer
{
    public int $attempts = 0;

    public function import(array $row): int
    {
        try {
            return intdiv($this->inRange($row, 'age', 120) * 100, $this->inRange($row, 'visits', 50));
        } catch (DivisionByZeroError $error) {
            throw new RuntimeException('no visits', 7, $error);
        } finally {
            $this->attempts++;
        }
    }

    private function inRange(array $row, string $field, int $limit): int
    {
        if ($row[$field] > $limit) {
            throw new InvalidField($field, 'is too large');
        }
        return $row[$field];
    }
}

$scale = (float) ($argv[1] ?? 1);
$importer = new Importer();
$total = 0;
$failures = ['age' => 0, 'visits' => 0, 'other' => 0];
for ($i = 0; $i < 1500000 * $scale; $i++) {
    try {
        $total += $importer->import(['age' => $i * 7 % 140, 'visits' => $i % 59]);
    } catch (InvalidField $exception) {
        $failures[$exception->field]++;
    } catch (RuntimeException $exception) {
        $failures['other'] += $exception->getCode();
    }
}
echo "{$importer->attempts} attempts, total $total, failures ", implode('/', $failures), "\n";
