<?php
require __DIR__ . '/../strings/report.inc';

foreach (['$2y$04$abcdefghijklmnopqrstuv', '$1$saltsalt$', '$5$salt$', '$6$rounds=1000$salt$', '$2y$03$abcdefghijklmnopqrstuv', '*0'] as $salt) {
    each_call('crypt', ['', $salt], [str_repeat('pässword ', 9), $salt]);
}
$cheap = ['cost' => 4, 'memory_cost' => 64, 'time_cost' => 3];
foreach (password_algos() as $algorithm) {
    $hash = password_hash('right', $algorithm, $cheap);
    echo shown([password_verify('right', $hash), password_verify('wrong', $hash), password_get_info($hash)]), "\n";
    echo shown([password_needs_rehash($hash, $algorithm, $cheap), password_needs_rehash($hash, $algorithm)]), "\n";
}
each_call('password_verify', ['', ''], ['a', '*0'], ['a', '$argon2id$v=19$m=64,t=3,p=1$$']);
each_call('password_hash', ["a\0", null], ['a', '2y', ['cost' => 3]], ['a', 'other']);
each_call('md5_file', 'data:,abc');
each_call('password_verify', ['right', '$argon2id$v=19$m=64,t=3,p=1$C71xjKCejt83sYmzVo3NyQ$18XBxMgCzVc+ViHqF22ppQojrnfQKSC1q1F4tKTMLhw']);
