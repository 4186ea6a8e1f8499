<?php
require __DIR__ . '/../strings/report.inc';

use BcMath\Number;

function method(string $name, string $number, mixed ...$arguments): string
{
    return json_encode(new Number($number)->$name(...$arguments));
}

function operator(string $symbol, string $number, mixed $other, bool $isSwapped): string
{
    [$left, $right] = $isSwapped ? [$other, new Number($number)] : [new Number($number), $other];
    return json_encode(match ($symbol) {
        '+' => $left + $right, '-' => $left - $right, '*' => $left * $right, '/' => $left / $right, '%' => $left % $right,
        '**' => $left ** $right, '&' => $left & $right, '.' => $left . $right, '<' => $left < $right, '==' => $left == $right,
    });
}

$number = fn() => pick('0', '0.00', '1', '-2', '3.0', '1.50', '-7.255', '12', '.125', '0.000008');
$operand = fn() => pick($number(), $number(), new Number($number()), 3, -2, 0, 'x');
foreach (['add', 'sub', 'mul', 'div', 'mod', 'divmod', 'pow', 'compare'] as $name) {
    sample('method', fn() => [$name, $number(), $operand(), pick(null, null, 0, 3, -1)]);
}
sample('method', fn() => ['powmod', $number(), $operand(), $operand(), pick(null, 2)]);
sample('method', fn() => ['sqrt', $number(), pick(null, 0, 4)]);
sample('method', fn() => ['round', $number(), mt_rand(-2, 4), pick(...RoundingMode::cases())]);
sample('method', fn() => [pick('floor', 'ceil', '__toString', '__serialize'), $number()]);
foreach (['+', '-', '*', '/', '%', '**', '&', '.', '<', '=='] as $symbol) {
    sample('operator', fn() => [$symbol, $number(), pick($operand(), $operand(), 2.0), $symbol !== '%' && pick(false, true)]);
}

$total = new Number('0.10');
for ($step = 0; $step < 300; $step++) {
    $total += '0.25';
    $total++;
    --$total;
}
var_dump($total, -$total, (bool) $total, !new Number('0.0'), unserialize(serialize($total)) == $total);
echo outcome(fn() => $total->scale = 1), "\n", outcome(fn() => $total->other = 1), "\n", outcome($total->__construct(...), 1), "\n";
echo outcome($total->__unserialize(...), ['value' => '']), "\n", outcome(fn() => $total + null), "\n";
