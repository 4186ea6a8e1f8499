<?php

// Meant to hurt: one call site that sees ten classes in no pattern.

abstract class Rule
{
    public function __construct(protected int $amount)
    {
    }

    abstract public function apply(int $price): int;

    public function weight(): int
    {
        return 1;
    }
}

class Surcharge extends Rule
{
    public function apply(int $price): int
    {
        return $price + $this->amount;
    }
}

class Rebate extends Rule
{
    public function apply(int $price): int
    {
        return $price - $this->amount;
    }
}

class Tax extends Rule
{
    public function apply(int $price): int
    {
        return $price + intdiv($price * $this->amount, 400);
    }
}

class Sale extends Rule
{
    public function apply(int $price): int
    {
        return $price - intdiv($price * $this->amount, 300);
    }
}

class Minimum extends Rule
{
    public function apply(int $price): int
    {
        return max($price, $this->amount * 10);
    }
}

class Cap extends Rule
{
    public function apply(int $price): int
    {
        return min($price, $this->amount * 500);
    }
}

class RoundDown extends Rule
{
    public function apply(int $price): int
    {
        return $price - $price % $this->amount;
    }
}

class BulkRebate extends Rebate
{
    public function apply(int $price): int
    {
        return $price > 2000 ? parent::apply($price) : $price;
    }
}

class RushSurcharge extends Surcharge
{
    public function weight(): int
    {
        return 3;
    }
}

class LuxuryTax extends Tax
{
    public function weight(): int
    {
        return $this->amount;
    }
}

function quote(array $rules, int $price): int
{
    $weight = 0;
    foreach ($rules as $rule) {
        $price = $rule->apply($price);
        $weight += $rule->weight();
    }
    return $price + $weight;
}

$scale = (float) ($argv[1] ?? 1);
$classes = [
    Surcharge::class, Rebate::class, Tax::class, Sale::class, Minimum::class,
    Cap::class, RoundDown::class, BulkRebate::class, RushSurcharge::class, LuxuryTax::class,
];
$rules = [];
$seed = 3;
for ($i = 0; $i < 2000; $i++) {
    $seed = $seed * 48271 % 2147483647;
    $rules[] = new $classes[$seed % 10](1 + ($seed >> 8) % 50);
}
$total = 0;
for ($order = 0; $order < 4000 * $scale; $order++) {
    $total += quote($rules, 1000 + $order);
}
echo "total $total\n";
