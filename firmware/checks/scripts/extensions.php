<?php

require __DIR__ . '/expect.inc';

expect([gpio_available(), store_available(), mem_available(), GPIO_INPUT, GPIO_OUTPUT], [true, true, true, 0, 1]);

gpio_mode(2, GPIO_OUTPUT);
gpio_write(2, 1);
gpio_write(2, 7);
expect(gpio_read(2), 1);
gpio_write(pin: 2, level: 0);
expect(gpio_read(2), 0);
gpio_mode(2, GPIO_INPUT);
expect(thrown(fn() => gpio_read(258)), 'gpio_read(): Argument #1 ($pin) must be a pin of this board');
expect(thrown(fn() => gpio_mode(2, 2)), 'gpio_mode(): Argument #2 ($mode) must be either GPIO_INPUT or GPIO_OUTPUT');

$start = hrtime(true);
delay(20);
usleep(10_000);
expect([sleep(0), hrtime(true) - $start >= 30_000_000, time() > 1_700_000_000], [0, true, true]);
expect(strlen(count_chars(random_bytes(600), 3)) > 100, true);
expect([fwrite(STDERR, "note\nnot this", 5), fputs(STDOUT, ''), fflush(STDOUT)], [5, 0, true]);

$longest = str_repeat("\0\xff", 2000);
expect([store_set('b', $longest), store_set('fifteen bytes..', ''), store_set('a', 'old'), store_set('a', 'new')], [true, true, true, true]);
expect([store_set('', 'x'), store_set('sixteen bytes...', 'x'), store_set('b', "$longest!")], [false, false, false]);
expect([store_get('a'), store_get('b'), store_get('c'), store_get('c', 'none')], ['new', $longest, null, 'none']);
expect([store_has('fifteen bytes..'), store_has('c'), store_keys()], [true, false, ['a', 'b', 'fifteen bytes..']]);
expect([store_delete('a'), store_delete('a'), store_get('a')], [true, false, null]);
expect([store_clear(), store_keys()], [true, []]);

ini_set('serialize_precision', '3');
$original = new ArrayObject([1 / 3]);
expect([mem_set('object', $original), mem_set('1', null)], [true, true]);
$original[0] = 'changed';
expect([mem_get('object')[0], mem_get('1', 'none'), mem_get('2', 'none'), ini_get('serialize_precision')], [1 / 3, null, 'none', '3']);
expect([mem_has('1'), mem_has('2'), mem_keys()], [true, false, ['object', '1']]);
expect([mem_set('1', str_repeat('x', 600_000)), mem_get('1', 'none')], [false, null]);
expect(thrown(fn() => mem_set('f', fn() => 1)), "Serialization of 'Closure' is not allowed");
expect([mem_delete('1'), mem_delete('1'), mem_clear(), mem_keys()], [true, false, true, []]);

echo "ok\n";
