<?php
// A site with many callees passes a reference to those that take one.
class A { function step(&$n, $by) { return $n += $by; } }
class B { function step(&$n, $by) { return $n -= $by; } }
class C { function step(&$n, $by) { return $n ^= $by; } }
class D { function step(&$n, $by) { return $n |= $by; } }
class E { function step($n, $by) { return $n * $by; } }
class F { function step(&$n, &$by) { return $n; } }
class G { #[Deprecated] function step(&$n, $by) { return ++$n; } }
set_error_handler(function ($level, $message) { echo "[$message] "; });
function walk($steps, $turns) {
    for ($turn = 0, $n = 1, $cells = [1]; $turn < $turns; $turn++) {
        try {
            $step = $steps[$turn % count($steps)];
            echo $step->step($n, 3), ':', $step->step($cells[0], 2), " ";
        } catch (Error $error) {
            echo $error->getMessage(), ' ';
        }
    }
    echo "$n $cells[0]\n";
}
$steps = [new A, new B, new C, new D];
foreach ([new A, new E, new F, new G] as $steps[]) walk($steps, 24);
