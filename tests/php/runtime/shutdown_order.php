<?php
class Noisy {
    function __construct(public $name) {}
    function __destruct() { echo "destruct $this->name\n"; }
}
ob_start(fn ($text) => strtoupper($text));
register_shutdown_function(function ($word) {
    echo "$word\n";
    register_shutdown_function(fn () => print("registered late\n"));
}, 'shutdown');
$global = new Noisy('global');
function leave() {
    $local = new Noisy('local');
    try { exit("exit\n"); } finally { echo "never\n"; }
}
leave();
