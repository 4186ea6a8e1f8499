<?php
// Shows the request, without what differs from one run to the next.
$server = array_diff_key($_SERVER, array_flip(['REMOTE_PORT', 'SERVER_PORT', 'REQUEST_TIME', 'REQUEST_TIME_FLOAT']));
$files = $_FILES;
array_walk_recursive($files, function (&$value) {
    if (is_string($value) && is_uploaded_file($value)) {
        $value = 'upload:' . file_get_contents($value);
    }
});
$all = ['get' => $_GET, 'post' => $_POST, 'cookie' => $_COOKIE, 'request' => $_REQUEST, 'files' => $files];
$all += ['input' => file_get_contents('php://input'), 'cwd' => getcwd(), 'server' => $server, 'headers' => getallheaders()];
if (!isset($_GET['all'])) {
    $all = array_diff_key($all, ['cwd' => 0, 'server' => 0, 'headers' => 0, 'request' => 0]);
}
foreach (array_filter($all) as $name => $value) {
    echo $name, ': ', json_encode($value, JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE), "\n";
}
