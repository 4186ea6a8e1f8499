<?php
class Shape {
    public function area() { return static::class . '::area'; }
    public static function make() { return static::class . '::make'; }
    private function secret() { return 'secret'; }
    public function leak() { return $this->secret(...); }
}
class Square extends Shape {}
class Proxy {
    public function __call($name, $arguments) { return "$name(" . implode(',', $arguments) . ')'; }
    public static function __callStatic($name, $arguments) { return "static $name"; }
}

$candidates = [
    'strtoupper', 'Square::make', ['Square', 'make'], [new Square, 'area'], [new Square, 'make'], [new Proxy, 'any'],
    'Proxy::any', 'missing', 'Missing::make', ['Shape', 'area'], [new Shape, 'secret'], [new Shape, 'missing'],
    [1, 2], ['Shape', 2], ['Shape'], ['a' => 'Shape', 'b' => 'make'], 42, new Shape,
];
foreach ($candidates as $candidate) {
    foreach ([fn () => array_map($candidate, ['x'])[0], fn () => $candidate('x')] as $call) {
        try {
            echo $call(), "\n";
        } catch (Error $error) {
            echo $error->getMessage(), "\n";
        }
    }
}
echo (new Shape)->leak()(), "\n";
var_dump(strlen(...) == strlen(...), (new Shape)->area(...) == (new Shape)->area(...));
