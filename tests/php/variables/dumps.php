<?php
enum Suit: string { case Hearts = 'h'; }
class Node
{
    public int $unset;
    protected $kin = [1.0, -0.0, 1e100, "it's\0"];
    private $self;
    function __construct() { $this->self = $this; }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });
$shared = PHP_INT_MIN;
$cycle = [1];
$cycle[] = &$cycle;
foreach ([[&$shared, null, false], new Node, Suit::Hearts, (object) [3 => []], $cycle] as $value) {
    var_dump($value);
    print_r($value);
    echo var_export($value, true), "\n";
}
var_dump(intval('-0x1f', 0), intval('0b11', 2), intval('zz', 36), intval('9999999999999999999999', 16));
