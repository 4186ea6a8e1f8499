<?php
require __DIR__ . '/support.inc';

$address = start_server(__DIR__ . '/http_server.inc');
$base = "http://$address";
$reply = fn(string $text) => "$base/dir/page?reply=" . urlencode(str_replace('|', "\r\n", $text));
// What is shown of a URL ends at its query.
set_error_handler(fn($level, $message) => print('  ' . masked(preg_replace('/\?reply=\S*\)/', ')', json_encode($message, 64))) . "\n"));

function fetch(string $label, string $url, array $options = []): void
{
    $body = file_get_contents($url, context: stream_context_create(['http' => $options]));
    show($label, $body, preg_replace('/\?reply=.*/', '', http_get_last_response_headers() ?? ['none']));
}

fetch('plain', $base);
fetch('parts', "http://me:p%40ss@$address/a\r\nb?c=d#e", ['user_agent' => 'Agent', 'protocol_version' => 1.0]);
fetch('post', "$base/", ['method' => 'POST', 'content' => 'a=1']);
fetch('empty post', "$base/", ['method' => 'PUT']);
fetch('empty post', "$base/", ['method' => 'POST', 'header' => 'A: b']);
fetch('headers', "$base/", ['method' => 'POST', 'content' => '{}', 'header' => ['content-type: a/b', 'Host: other', 'Connection: x']]);
fetch('proxy', "$base/x", ['proxy' => "tcp://$address", 'request_fulluri' => true, 'header' => " A: b\r\n\r\n"]);
ini_set('user_agent', 'Default');
fetch('agent', $base);
ini_restore('user_agent');
fetch('chunks', $reply('HTTP/1.1 200 OK|Transfer-Encoding: chunked|A: b||2|ab|3;x|cde|0||'));
fetch('undecoded', $reply('HTTP/1.1 200 OK|Transfer-Encoding: chunked||2|ab|0||'), ['auto_decode' => false]);
fetch('interim', $reply('HTTP/1.1 100 Continue|A: b||HTTP/1.1 201 Made|Long: one|  two ||body'));
fetch('missing', $reply('HTTP/1.1 404 Not Found|A: b||sorry'));
fetch('tolerated', $reply('HTTP/1.1 404 Not Found||sorry'), ['ignore_errors' => true]);
foreach (['', 'HTTP/1.1 200 OK|no colon||', 'HTTP/1.1 200 OK|a b: c||', 'HTTP/1.1 200 OK| folded||', 'junk'] as $malformed) {
    fetch('malformed', $reply($malformed));
}
$post = ['method' => 'POST', 'content' => 'x', 'header' => "Content-Type: a/b\r\nKept: yes"];
foreach (['302 Found|Location: /moved', '307 Again|Location: sibling', "301 Moved|location: $base/whole", '201 Made|Location: /new'] as $head) {
    fetch('redirect', $reply("HTTP/1.1 $head||stay"), $post);
}
$redirect = $reply('HTTP/1.1 302 Found|Location: /moved||stay');
fetch('unfollowed', $redirect, ['follow_location' => 0]);
fetch('limit', $redirect, ['max_redirects' => 1]);
fetch('tolerated limit', $redirect, ['max_redirects' => 1, 'ignore_errors' => true]);
fetch('timeout', $reply('silence'), ['timeout' => 0.05]);
fetch('refused', 'http://' . closed_port());
show('large', md5(file_get_contents($reply('large'))));
set_include_path('.');
show('writing', fopen($base, 'w'), include $base);

$stream = fopen($reply('HTTP/1.0 200 OK|A: b||line|rest'), 'r');
show('stream', ftell($stream), fgets($stream), array_diff_key(stream_get_meta_data($stream), ['uri' => 0, 'eof' => 0]), stream_is_local($stream));
$url = $reply('HTTP/1.1 500 Oops|A: 1|A: 2|B:3|Transfer-Encoding: chunked||');
show('get_headers', get_headers($url), get_headers($url, true), get_headers($redirect, true), get_headers(__FILE__));
http_clear_last_response_headers();
show('cleared', http_get_last_response_headers());

eval('function local($url) { file_get_contents($url); return isset($http_response_header) ? $http_response_header : 0; }');
show('variable', local($base));

$context = stream_context_create([], ['notification' => fn(...$event) => show('event', ...$event)]);
file_get_contents($reply('HTTP/1.1 200 OK|Content-Type: a/b|Content-Length: 4||four'), context: $context);
file_get_contents($reply('HTTP/1.1 403 No||'), context: stream_context_create([], stream_context_get_params($context)));
