<?php
// A collection whose destructors make as much garbage again must still leave room before the next one.
class Phoenix {
    public static $rises = true;
    public $self;
    public function __construct() { $this->self = $this; }
    public function __destruct() { if (self::$rises) new Phoenix; }
}
for ($left = gc_status()['threshold'] + 1; $left > 0; $left--) new Phoenix;
for ($kept = []; count($kept) < 30;) $kept[] = new stdClass;
var_dump(gc_status()['runs'] < 10);
Phoenix::$rises = false;
