<?php
// An operand is read again after anything that can change it: an alias, a call, a conversion or a handler.
class Meddler {
    public function __construct(public Closure $action) {}
    public function __toString() { ($this->action)(); return 's'; }
}
function aliased(&$a, &$b, $n) { $before = $a; $b = $n; return "$before>$a"; }
function elements(array $list, $i, $j) { $before = $list[$i]; $list[$j] = 'new'; return "$before>$list[$i]"; }
function properties($a, $b) { $before = $a->x; $b->x++; return "$before>$a->x"; }
function converted($n) {
    $value = $n;
    $meddler = new Meddler(function () use (&$value, $n) { $value = $n < 8 ? $n * 2 : 'text'; });
    return $value . ':' . $meddler . $value;
}
function reused($n) {
    $value = $n % 4 ? [$n] : "s$n";
    if (is_array($value)) $value = count($value);
    return $value . '.';
}
function warned(array $list, $key) {
    global $shared;
    $before = $shared;
    $found = $list[$key];
    return "$before>$found>$shared";
}
set_error_handler(function () { $GLOBALS['shared'] .= '!'; });
$shared = 0;
for ($n = 0; $n < 10; $n++) {
    [$x, $y, $p, $q, $late] = [1, 2, (object) ['x' => 1], (object) ['x' => 5], $n >= 8];
    echo $late ? aliased($x, $x, $n) : aliased($x, $y, $n), ' ', elements(['a', 'b'], 0, $late ? 0 : 1), ' ';
    echo properties($p, $late ? $p : $q), ' ', converted($n), ' ', reused($n), ' ', warned([7], (int) $late), "\n";
}
