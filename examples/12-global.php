<?php

function change()
{
    // The same as $name = &$GLOBALS['name'].
    global $name;
    $name = 'changed';

    // This drops the local name only.
    unset($name);
    $name = 'local';

    global $name;
    echo $name, "\n";
}

$name = 'original';
change();
echo $name, "\n";
