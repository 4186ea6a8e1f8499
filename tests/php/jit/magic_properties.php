<?php

// Sites that mostly go to __get and __set, and sometimes do not.

#[AllowDynamicProperties]
class Bag
{
    public $open = 'open';
    private $hidden = 'hidden';
    private array $items = [];

    public function __get($name) { return $name === 'again' ? $this->again ?? 'guarded' : $this->items[$name] ?? "no $name"; }

    public function __set($name, $value)
    {
        match ($name) {
            'real' => $this->real = $value,
            'bad' => throw new Exception("refused $value"),
            default => $this->items[$name] = $value,
        };
    }
}

function visit(Bag $bag, string $name, int $round)
{
    try {
        $result = $bag->$name = "$name$round";
    } catch (Exception $exception) {
        $result = $exception->getMessage();
    }
    $bag->fixed = $round;
    return [$result, $bag->$name, $bag->fixed, (new Bag())->{"temporary$round"}];
}

for ($round = 0; $round < 4; $round++) {
    $bag = new Bag();
    foreach (['plain', 'hidden', 'open', 'again', 'bad', 'real', 'real', 'plain'] as $name) {
        echo implode(' ', visit($bag, $name, $round)), "\n";
    }
}

class Typed
{
    public int $count = 0;
    public $free;
    public readonly int $fixed;
    public function __construct() { $this->fixed = 1; }
}

$typed = new Typed();
for ($round = 0; $round < 12; $round++) {
    $name = ['count', 'free', 'fixed'][$round % 3];
    if ($round === 6) {
        $alias = &$typed->free;
    }
    try {
        var_dump($typed->$name = [$round, "$round", 'word', 1.0][$round % 4], $typed->$name, $alias ?? null);
    } catch (Error $error) {
        echo $error->getMessage(), "\n";
    }
}
