<?php
// A site that has only seen a plain slot meets a hook, a virtual property, a magic getter and a lazy object.
class Plain { public $value = 1; public function own() { return $this->value; } }
class Hooked extends Plain { public $value = 1 { get => $this->value + 100; set => $value * 2; } }
class Virtual { public $value { get => 7; set { echo "(set $value)"; } } public function own() { return $this->value; } }
class Magic extends Plain {
    public function __construct() { unset($this->value); }
    public function __get($name) { return 9; }
    public function __set($name, $value) { echo "(__set $value)"; }
}
function same($value) { return $value; }
$makers = [
    fn() => new Hooked, fn() => new Virtual, fn() => new Magic,
    fn() => new ReflectionClass(Plain::class)->newLazyGhost(function ($object) { $object->value = 40; }),
];
$uses = ['$o->value', 'same($o->value)', '$call($o->value)', '$o->own()', '$o->value ?? 0', 'empty($o->value)', '$o->value = 3', '$o->value += 3', '$o->value++'];
foreach ($uses as $use) {
    echo "$use:";
    foreach ($makers as $kind => $make) {
        $run = eval("return fn(\$o, \$call) => [$use, \$o->value]; // for kind $kind");
        for ($i = 0; $i < 6; $i++) $run(new Plain, same(...));
        for ($i = 0; $i < 6; $i++) echo ' ', json_encode($run($make(), same(...)));
    }
    echo "\n";
}
