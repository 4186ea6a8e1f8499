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
