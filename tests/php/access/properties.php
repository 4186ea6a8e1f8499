<?php
require __DIR__ . '/attempt.inc';

class Base
{
    private $hidden = 'base';
    protected $kin = 1;
    public int $number;
    public ?array $list = null;
    public readonly int $once;
    public private(set) array $guarded = [];
    public static int $count = PHP_INT_MAX;
    public string $shout { get => strtoupper($this->shout); set => "$value!"; }
    public int $double { get => $this->kin * 2; }

    function run(Closure $code) { return $code->call($this); }
    function hidden() { return $this->hidden; }
}

class Derived extends Base
{
    public $hidden = 'derived';
}

class Magic
{
    public int $typed;

    function __construct() { unset($this->typed); }
    function __get($name) { echo "  get $name\n"; return $name === 'typed' ? '5' : $this->$name; }
    function __set($name, $value) { echo "  set $name\n"; }
    function __isset($name) { echo "  isset $name\n"; return true; }
    function __unset($name) { echo "  unset $name\n"; }
}

attempt(...array_map(fn($code) => "\$o = new Base; $code", [
    '$o->hidden', '$o->kin = 2', '$o->number', '$o->number = "7"; show($o->number)', '$o->number = "x"',
    '$o->number[] = 1', '$r = &$o->number', '$o->list[] = 1; show($o->list)', '$o->once = 1',
    '$o->run(function () { $this->once = 1; $this->once++; })', 'unset($o->once)', '$o->guarded[] = 1',
    '$o->extra = 1; show(get_object_vars(new Derived)["hidden"] ?? 0)', '$o->count', '$o->{"\0x"}',
    '$o->shout = "a"; $o->shout .= "b"; show($o->shout)', '$o->double = 1', 'unset($o->shout)',
    '$o->number = 1; $r = &$o->number; $r = "2"; show($r); $r = []',
    '$o->number = 1; $r = &$o->number; unset($o); $r = []; show($r)',
    '$o->number = PHP_INT_MAX; $r = &$o->number; $r++', '$r = "3"; $o->number = &$r; show($r); $o->list = &$r',
    'Base::$count++', 'Base::$missing', 'unset(Base::$count)', 'show((new Derived)->hidden())',
]));
attempt(...array_map(fn($code) => "\$o = new Magic; $code", [
    '$o->a', 'show($o->typed)', '$o->a .= 1', '$o->a[] = 1', 'show(empty($o->a), $o->a ?? 1)', 'unset($o->a)',
]));
attempt('$n = null; $n->a', '$n = 1; $n->a = 1', '$n = true; $n->a++', '$n = []; $n->a[] = 1');
