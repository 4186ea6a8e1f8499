<?php
class Named {
    public function __construct(public $name) {}
    public function __destruct() { echo $this->name, spl_object_id($this), ' '; }
}
function last_holder_decides() {
    $a = new Named('a');
    $b = new Named('b');
    $again = $a;
}
function held_through_an_array() {
    $list = [new Named('c'), new Named('d')];
    $other = new Named('e');
    $element = $list[0];
}
function mixed_storage($first, $second, $third) {
    $local = new Named('i');
    return $local->name;
}
for ($n = 0; $n < 8; $n++) {
    last_holder_decides();
    held_through_an_array();
    echo mixed_storage(new Named('f'), new Named('g'), new Named('h')), "\n";
}
