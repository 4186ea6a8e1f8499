<?php
// The request's functions on a command line, where there is no request.
function attempt(callable $action): void
{
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}

ob_start();
foreach ([
    [''], ['a='], ['a', 'b', 0, ';'], ['a', 'b', 0, '', ' '], ['a', 'b', PHP_INT_MAX], ['a', 'b', ['size' => 1]],
    ['a', 'b', [1]], ['a', 'b', [], ''], ['a', 'b', ['partitioned' => true]], ['a', 'b c'], ["a\0", 'b'],
    ['a', 'b', ['samesite' => "Lax\r\nX: y"]],
] as $arguments) {
    attempt(fn () => setcookie(...$arguments));
}
attempt(fn () => setrawcookie('a', 'b c'));
attempt(fn () => setrawcookie('a', 'b%20c'));
foreach ([null, ['size' => 1], [1], ['' => 1], ['post_max_size' => []], ['POST_max_size' => '1x']] as $options) {
    attempt(fn () => request_parse_body($options));
}
attempt(fn () => filter_input(9, 'a'));
attempt(fn () => filter_input(INPUT_GET, 'a', 1234));
attempt(fn () => filter_input(INPUT_GET, 'a', FILTER_DEFAULT, FILTER_THROW_ON_FAILURE));
attempt(fn () => filter_input(INPUT_GET, 'a', FILTER_DEFAULT, FILTER_NULL_ON_FAILURE));
attempt(fn () => filter_input(INPUT_POST, 'a', FILTER_DEFAULT, ['options' => ['default' => 7]]));
attempt(fn () => filter_input(INPUT_SERVER, 'SCRIPT_NAME') === $_SERVER['SCRIPT_NAME']);
attempt(fn () => [filter_input_array(INPUT_COOKIE), filter_has_var(INPUT_SERVER, 'PHP_SELF'), filter_has_var(INPUT_GET, 'a')]);
attempt(fn () => [is_uploaded_file(__FILE__), move_uploaded_file(__FILE__, 'elsewhere')]);
attempt(fn () => is_uploaded_file("a\0"));
attempt(fn () => [function_exists('getallheaders'), function_exists('fastcgi_finish_request')]);
attempt(fn () => [header('HTTP/1.1 404 Gone'), http_response_code(403), http_response_code()]);
parse_str('..Host-a=1&__Host-b=2&_.Secure-c[]=3', $variables);
attempt(fn () => $variables);
