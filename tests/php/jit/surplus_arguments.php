<?php

// Arguments past the fixed parameters: they stay as they were passed, and die with the frame.

class Noisy
{
    public function __construct(public string $name) {}
    public function __destruct() { echo "~$this->name "; }
}

function shown() { return json_encode(debug_backtrace()[1]['args']); }
function total(int $start, int|float ...$numbers) { foreach ($numbers as $number) $start += $number; return $start; }
function widened(float ...$numbers) { return $numbers; }
function changed($first, ...$others) { array_shift($others); $others[] = 'new'; return [$others, func_get_args(), shown()]; }
function doubled(&...$places) { foreach ($places as &$place) $place *= 2; }
function lazily($first, ...$others) { yield $first; yield shown(); yield $others; }
function plain($only) { return shown(); }

$none = function () { return shown(); };
$offset = 100;
$one = function ($value) use ($offset) { $local = $value + $offset; return [$local, func_get_args(), shown()]; };
$quiet = fn ($value) => $value + 1;
$failing = function ($value) { throw new Exception(); };
$generator = function ($value) { yield $value; yield func_get_args(); };

for ($i = 0; $i < 6; $i++) {
    [$text, $left, $right] = ["t$i", $i, 3];
    doubled($left, $right);
    try {
        $failing($i, $text, [$i]);
    } catch (Exception $exception) {
        $arguments = $exception->getTrace()[0]['args'];
    }
    echo json_encode([
        total($i), total($i, 1), total($i, 1.5, $i, '7'), total(1, 2, 3, 4, 5, 6, 7, 8, 9, $i), widened($i, 0.5),
        changed($i), changed($i, $text, [$text]), changed($i, $text, named: $i), [$left, $right],
        iterator_to_array(lazily($i, $text, 2)), plain($i, $text), iterator_to_array($generator($i, $text)),
        $none(), $none($text), $none($i, $text), $none($i, $text, 3), $one($i), $one($i, $text), $one($i, $text, [$i], 4),
        $arguments, array_filter([$text => 1, 'b' => 0], fn ($value) => $value, ARRAY_FILTER_USE_BOTH),
    ], JSON_PRESERVE_ZERO_FRACTION), "\n";
    echo $quiet($i, new Noisy("second$i"), new Noisy("third$i")), "\n";
}
