<?php

class Guest
{
    public function __destruct()
    {
        echo "leaving\n";
    }
}

$guest = new Guest();
register_shutdown_function(function () {
    echo "closing\n";
});
throw new Exception('early');
