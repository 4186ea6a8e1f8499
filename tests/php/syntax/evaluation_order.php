<?php
function trace($value)
{
    echo is_scalar($value) ? $value : gettype($value), ' ';
    return $value;
}

$a = [];
$a[trace('outer')][trace('inner')] = trace('value');
$a[trace('k')] ??= trace('first');
$a[trace('k')] ??= trace('second');
[trace('x') => $a[trace('target')]] = trace(['x' => 1]);
echo "\n";

$i = 1;
echo $i + $i++, ' ', $i++ + $i, ' ', ($i = 1) + ($i = 2), "\n";
$i = 0;
$list = [$i++, 'fixed', $i++, $i];
$record = ['a' => $i++, 7 => 'seven', '8' => $i];
print_r([$list, $record]);

$self = [1];
$self[1][0] = $self;
print_r($self);

[$x, $y] = [1, 2];
[$x, $y] = [$y, $x];
[, [$nested], $last] = [0, [5], 6];
$source = [1, [2]];
[$copy, [&$alias]] = $source;
$alias++;
echo "$x $y $nested $last $copy {$source[1][0]}\n";

$none = null;
var_dump($none?->a[trace('skipped')]->b(trace('skipped')), isset($none?->a), empty($none?->a['k']), $none?->a ?? 'd');

echo match (true) { $x < 2 => 'small', $x < 3 && $y => 'medium', default => 'large' }, "\n";
foreach ([1, '1', 1.0, true, 'a', null] as $subject) {
    switch ($subject) {
        case 0: echo 'zero '; break;
        case 1: echo 'one '; break;
        case 2: echo 'two '; break;
        default: echo 'other ';
    }
    echo match ($subject) { 1 => 'int', '1' => 'string', 'a' => 'letter', default => 'neither' }, "\n";
}

echo 'pipe' |> strrev(...) |> (fn($text) => "$text$x") |> 'strtoupper', "\n";
var_dump(!$z = 0, -2 ** 2, 1 + 2 . '3', true xor $x, 0 ?: null ?: 'last', $x && $z, $z || $y);
