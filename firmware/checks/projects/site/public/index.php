<?php

switch (parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH)) {
    case '/hello':
        $visits = ($visits ?? 0) + 1;
        echo mem_get('greeting'), ' ', htmlspecialchars($_GET['name']), " $visits ", store_get('boots'), ' ', PHP_SAPI;
        break;
    case '/form':
        http_response_code(201);
        setcookie('seen', 'yes');
        header('Content-Type: application/json');
        echo json_encode([$_POST, $_COOKIE, $_SERVER['HTTP_X_NOTE'], file_get_contents('php://input')]);
        break;
    case '/large':
        echo str_repeat('0123456789', 20000);
        break;
    case '/fatal':
        no_such_function();
    case '/hog':
        ini_set('memory_limit', '-1');
        for ($text = 'x'; ; $text .= $text);
    case '/spin':
        set_time_limit(1);
        for (;;);
    default:
        http_response_code(404);
        echo 'router';
}
