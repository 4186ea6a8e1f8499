<?php
class Plain { public $a; protected int $b = 1; private ?self $c = null; public readonly array $d; }
class Waking { public $a; function __wakeup() { $this->a = null; } function __destruct() { $this->b = $this->a ?? 0; } }
class Magic { public $a; function __serialize() { return [$this->a]; } function __unserialize($data) { $this->a = $data; } }
class Custom implements Serializable {
    public $a;
    function serialize() { return serialize($this->a); }
    function unserialize($data) { $this->a = unserialize($data); }
}
enum Suit: int { case Hearts = 1; const OTHER = 2; }

return function (string $input) {
    try {
        unserialize($input, ['allowed_classes' => false]);
        $value = unserialize($input);
        var_dump($value);
        unserialize(serialize($value));
    } catch (Throwable) {
    }
    unset($value);
    gc_collect_cycles();
};
