image: example.com/mailer:1.0.0
sender: nobody@example.com
