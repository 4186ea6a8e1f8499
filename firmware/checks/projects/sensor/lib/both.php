<?php return 'flash';
