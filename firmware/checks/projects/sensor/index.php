<?php

require 'lib/expect.inc';

$environment = ['PLAIN' => 'two words', 'ESCAPED' => "a\n\"b\" # c", 'LITERAL' => 'a\n', 'FRAGMENT' => 'a#b', 'EMPTY' => ''];
expect([$_ENV, getenv(), getenv('PLAIN')], [$environment, $environment, 'two words']);
expect(to_kelvin(-273.15), 0.0);

expect([require 'lib/both.php', require __DIR__ . '/lib/../lib/card.php'], ['flash', 'card']);
expect(file_get_contents('A long folder name/A Long File Name.txt'), "long\n");
expect([is_dir('A long folder name'), is_dir('lib/'), is_file('lib'), is_file('lib/card.php')], [true, true, false, true]);
expect([file_exists('.env'), file_exists('lib/both.php/'), file_exists('li'), is_readable('index.php')], [false, false, false, true]);
expect([getcwd(), realpath('./lib/.'), realpath('none/..'), filesize('lib/digits.txt')], [__DIR__, __DIR__ . '/lib', false, 10]);
expect([file_get_contents('lib/digits.txt', offset: 7), file_get_contents('lib/digits.txt', offset: -4, length: 2)], ['789', '67']);
expect([@file_get_contents('none'), error_get_last()['message']], [false, 'file_get_contents(none): Failed to open stream: No such file or directory']);
ob_start();
expect([readfile('lib/digits.txt'), ob_get_clean()], [10, '0123456789']);

echo "ok\n";
