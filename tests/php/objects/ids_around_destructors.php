<?php
class Noisy {
    public $held;
    public function __destruct() { echo 'destruct ', spl_object_id($this), "\n"; }
}
class Holder {
    public function __construct(public $held = null) {}
}
function next_ids() {
    echo implode(' ', array_map('spl_object_id', [new Holder, new Holder, new Holder, new Holder])), "\n";
}

(function () { $local = new Noisy; })();
next_ids();

$holder = new Holder(new Noisy);
$holder = null;
next_ids();

$list = [new Holder, new Noisy, new Holder(new Noisy)];
$list = null;
next_ids();

$noisy = new Noisy;
$noisy->held = new Holder(new Noisy);
$noisy = null;
next_ids();

$holder = new Holder;
$holder = clone new Holder;
next_ids();
