<?php
function sign_in($user, #[SensitiveParameter] $password, #[SensitiveParameter] ...$codes)
{
    debug_print_backtrace();
    var_dump(debug_backtrace()[0]['args'][1]->getValue());
}

sign_in('ada', 'secret', 1, 2);
