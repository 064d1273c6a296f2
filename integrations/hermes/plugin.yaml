name: pulse
version: 0.1.0
description: Project context with each prompt, and /pulse to review a session.
