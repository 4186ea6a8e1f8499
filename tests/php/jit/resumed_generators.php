<?php
// A loop calls a generator's tree itself, and leaves whatever is not a plain yield to the engine.
function source($n) {
    for ($step = 0; $step < 4; $step++) {
        if ($n === 21 && $step === 2) throw new Exception("at $step");
        if ($n === 23 && $step === 1) yield from [7, 8];
        if ($n === 25 && $step === 1) yield from source(0);
        if ($n === 27 && $step === 2) return 'early';
        yield ($n === 29 ? "k$step" : $step) => $n === 31 ? $step / 2 : ($n === 33 ? [$step] : $step);
    }
}
function &shared($n) { for ($step = 0; $step < 3; $step++) yield $n; }
function doubled($items) { foreach ($items as $key => $item) yield $key => $item; }
function selfish(&$self) { yield 1; yield 2; foreach ($self as $item) yield $item; }

$makers = [
    fn ($n) => source($n),
    fn ($n) => doubled(doubled(source($n))),
    fn ($n) => $n % 8 ? source($n) : ($n % 16 ? shared($n) : new ArrayIterator([5])),
    fn ($n) => (function () use ($n) { yield $n; yield func_num_args(); yield 3; })(...($n === 30 ? [1, 2, 3, 4] : [])),
    fn ($n) => $n % 2 ? source(...)($n) : source($n),
    function ($n) { if ($n < 30) return source($n); $self = selfish($self); return $self; },
];
foreach ($makers as $make) {
    for ($n = 0; $n < 35; $n++) {
        try {
            foreach ($generator = $make($n) as $key => $value) echo $key, '=', json_encode($value), ',';
            echo $generator instanceof Generator ? $generator->getReturn() : '', ' ';
        } catch (Throwable $error) {
            echo $error->getMessage(), ' ', json_encode(array_column($error->getTrace(), 'line')), "\n";
        }
    }
    echo "\n";
}
