<?php
require __DIR__ . '/../pdo/attempt.inc';
ob_start(fn($text) => preg_replace(['~\(started from .*?\)~', '~/[^ (]*sessions\w+~'], ['(started)', 'FOLDER'], $text));

$folder = tempnam(sys_get_temp_dir(), 'sessions');
unlink($folder);
mkdir($folder);
class Cart { function __construct(public array $items, private ?Cart $previous = null) {} }
attempt('defaults', fn() => [session_status(), session_id(), session_name('SHOP'), session_module_name('files'), session_save_path($folder),
    session_cache_limiter('private'), session_cache_expire(5), session_cache_expire(), session_get_cookie_params()]);
attempt('inactive', fn() => [session_write_close(), session_abort(), session_reset(), session_unset(), session_destroy(), session_gc(),
    session_encode(), session_decode(''), session_regenerate_id()]);
ini_set('session.gc_probability', 0);

// Files that PHP wrote, in version 1 of each format.
foreach (['php', 'php_binary', 'php_serialize'] as $format) {
    copy(__DIR__ . "/stored/$format.session", "$folder/sess_stored");
    $_COOKIE['SHOP'] = 'stored';
    attempt($format, fn() => [session_start(['serialize_handler' => $format]), $_SESSION, $_SESSION['cart'] === $_SESSION['same']]);
    var_dump(session_encode() === file_get_contents(__DIR__ . "/stored/$format.session"));
    $_SESSION['count']++;
    unset($_SESSION['cart'], $_SESSION['same']);
    attempt('locked', fn() => [flock($file = fopen("$folder/sess_stored", 'r'), LOCK_SH | LOCK_NB), session_commit(), flock($file, LOCK_SH | LOCK_NB), fread($file, 999)]);
    file_put_contents("$folder/sess_stored", "\x05broken");
    attempt('broken', fn() => [session_start(), $_SESSION, session_status(), session_id(), file_exists("$folder/sess_stored")]);
}
ini_set('session.serialize_handler', 'php');
unset($_COOKIE['SHOP']);

attempt('new', fn() => [session_start(), preg_match('/^[0-9a-f]{32}$/', $id = session_id()), decoct(fileperms("$folder/sess_$id")), session_start(), SID]);
attempt('too late', fn() => [session_name('x'), session_id('x'), session_save_path('x'), session_cache_expire(1), session_set_cookie_params(1), ini_set('session.lazy_write', 0)]);
attempt('decode', fn() => [session_decode('a|i:1;b|R:1;'), ++$_SESSION['a'], $_SESSION, session_encode()]);
attempt('regenerate', fn() => [$old = session_id() ?: 0, session_regenerate_id(), file_get_contents("$folder/sess_$old"), session_id() !== $old][2]);
attempt('delete old', fn() => array_slice([$old = session_id(), session_regenerate_id(true), file_exists("$folder/sess_$old")], 1));
attempt('reset', fn() => [session_write_close(), session_start(), $_SESSION['c'] = 1, session_reset(), $_SESSION, session_unset(), $_SESSION, session_abort()]);
attempt('read and close', fn() => [session_start(['read_and_close' => true]), $_SESSION, session_status()]);
attempt('bad keys', fn() => [session_start(), $_SESSION[5] = 1, session_encode(), $_SESSION['x|y'] = 1, session_encode(), session_destroy()]);
attempt('create', fn() => [strlen(session_create_id('a-')), session_create_id('a b')]);
foreach (['../escape', str_repeat('a', 257)] as $id) attempt('bad id', fn() => [session_id($id), session_start(), session_id()]);
attempt('strict', fn() => [session_id('unknown'), session_start(['use_strict_mode' => 1]), session_id() !== 'unknown', session_destroy()]);
attempt('options', fn() => session_start(['unknown' => 1, 'name' => []]));
touch("$folder/sess_old", time() - 9999);
touch("$folder/other", time() - 9999);
attempt('collect', fn() => [session_start(), session_gc(), file_exists("$folder/sess_old"), file_exists("$folder/other"), session_destroy()]);
mkdir("$folder/a");
attempt('tree', fn() => [session_id('abc'), session_start(['save_path' => "1;400;$folder", 'use_strict_mode' => 0]), decoct(fileperms("$folder/a/sess_abc")), session_gc(), session_destroy()]);
foreach (["$folder/missing", "1;77777;$folder", "99;$folder"] as $path) {
    attempt('bad path', fn() => [session_id('abc'), session_start(['save_path' => $path])]);
}
attempt('cookie', fn() => [session_set_cookie_params(9, '/p', 'd', true, true), session_set_cookie_params(['SameSite' => 'Lax', 'x' => 1, 'secure' => 0]), session_get_cookie_params()]);
attempt('no cookie options', fn() => session_set_cookie_params([]));
foreach (['name' => '1', 'cookie_lifetime' => -1, 'gc_divisor' => 0, 'sid_length' => 5, 'sid_bits_per_character' => 6, 'save_handler' => 'user', 'serialize_handler' => 'x', 'auto_start' => 1] as $key => $value) {
    attempt($key, fn() => ini_set("session.$key", $value));
}
$_GET['SHOP'] = 'linked';
attempt('in links', fn() => [session_start(['save_path' => $folder, 'use_only_cookies' => 0, 'use_trans_sid' => 1]), SID, session_destroy()]);
echo '<a href="/next">', "\n";
rmdir("$folder/a");
array_map('unlink', glob("$folder/*"));
rmdir($folder);
