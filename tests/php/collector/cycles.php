<?php
class Noisy {
    public $other;
    public function __construct(public $name) {}
    public function __destruct() { echo "destructing $this->name\n"; }
}
function collected($what, $make) {
    $weak = WeakReference::create($make());
    $before = $weak->get() ? 'kept' : 'gone';
    gc_collect_cycles();
    echo $what, ": $before, then ", $weak->get() ? 'kept' : 'gone', "\n";
}
collected('no cycle', fn () => new stdClass);
collected('property', function () { $o = new Noisy('ring'); return $o->other = $o; });
collected('shared array', function () { $o = new stdClass; $o->a = $o->b = [[$o]]; return $o; });
collected('reference', function () { $a = [$o = new stdClass]; $a[] = &$a; return $o; });
collected('closure', function () { $f = function () use (&$f) {}; return $f; });
collected('container', function () { $q = new SplQueue; $q[] = new ArrayObject([$q]); return $q; });
collected('generator', function () {
    $g = (function () { foreach ([yield] as $held) { yield; } })();
    $g->send($g);
    return $g;
});
collected('held outside', function () { $o = new stdClass; $GLOBALS['outside'] = $o->a = [$o]; return $o; });

$map = new WeakMap;
collected('weak map value', function () use ($map) { $key = new stdClass; $map[$key] = [$key]; return $key; });
echo count($map), "\n";

$a = new stdClass;
$a->list = [$a, [$a]];
unset($a);
echo gc_collect_cycles(), "\n";

// Collections start by themselves.
$first = new stdClass;
$first->self = $first;
$weak = WeakReference::create($first);
unset($first);
for ($i = 0; $i < 25000; $i++) { $o = new stdClass; $o->self = $o; }
var_dump($weak->get());

$parent = new Noisy('parent');
$parent->other = [new Noisy('child')];
$pair = [$parent, new Noisy('sibling')];
unset($parent, $pair);
$older = new Noisy('older global');
$newer = new Noisy('newer global');
