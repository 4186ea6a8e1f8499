<?php
function message(Closure $check)
{
    try {
        $check();
    } catch (AssertionError $error) {
        echo $error->getMessage(), "\n";
    }
}

message(fn() => assert(0 && ($a - ($b - $c)) ** -$d . "x{$y}z $w" === [1.0, 'k' => &$e, ...$f]));
message(fn() => assert(0 && A::b($c, ...$d)?->e(f: new G) instanceof H || !isset($i, $j[0]) && 0));
message(fn() => assert(assertion: 0 && match ($a) { 1, 2 => fn(int ...$b): ?int => $b, default => throw $c }));
message(fn() => assert(0 && static function (#[A(1)] int|string $a = 1) use (&$b) {
    foreach ($a as $k => [$x, $y]) { if ($x) continue; elseif ($y) break; else return; }
    try { (void) f(); } catch (A | B) {} finally { echo 1, 2; }
    enum E: int implements I { case A = 1; const B = self::A; }
}));
