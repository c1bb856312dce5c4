<?php

spl_autoload_register(function ($name) {
    if ($name !== 'Shape') {
        throw new Exception($name);
    }
    class Shape implements Drawable {}
});
foreach ([1, 2] as $attempt) {
    try {
        new Shape();
    } catch (Exception $missing) {
    }
}
foreach (['extends base', 'implements contract'] as $clause) {
    try {
        eval("class Lower $clause {}");
    } catch (Exception $missing) {
    }
}

class Ticket
{
    public function __toString()
    {
        static $number = 0;
        return (string) $number++;
    }
}
const UNITS = '3 metres';
function draw($ticket = new Ticket() . '', $length = UNITS * 2)
{
    echo $ticket, $length;
}
draw();
draw();

set_error_handler(function () {
    $GLOBALS['list'] = null;
});
$list[$undefined] = 1;
restore_error_handler();

$word = 'abc';
echo $word[1e20], $word[-1e25], $word[1.5];

class Legacy
{
    public static function run()
    {
        call_user_func('static::run');
    }
}
set_error_handler(fn ($level, $message) => throw new Exception($message));
try {
    Legacy::run();
} catch (Throwable $error) {
    echo get_class($error);
}
