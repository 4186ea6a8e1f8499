<?php
require __DIR__ . '/report.inc';

each_call('str_repeat', ['a'], ['a', 1, 2], [12, '2'], [null, 2.0], ['a', 2.5], ['a', 'x'], [[], 1], [true, null]);
each_call('substr', ['string' => 'abcdef', 'length' => 2], ['abcdef', 'length' => 2, 'offset' => 1], ['abc', 1, 'x']);
each_call('str_pad', ['a', 4, 'pad_type' => STR_PAD_BOTH]);
each_call('sprintf', [], ['%s', 'unknown' => 1]);
each_call('str_replace', [1, 2.5, 212], [null, 'a', 'b'], [new stdClass(), 'a', 'b']);
each_call('abs', '-3', '-3.5', true, null, 'x');
each_call('strlen', new class { function __toString() { return 'four'; } } instanceof Stringable);
each_call('preg_replace_callback', ['/a/', 'missing', 'a']);
each_call('hash_update', [new stdClass(), 'a'], [1, 'a']);

$number = 12;
strrev($number);
var_dump($number, strtoupper(new class { function __toString() { return 'object'; } }));
